// Calls the hook. Nothing here throws, and nothing waits beyond its deadline.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";

const DEADLINE_MS = 5000;

// A host loads this file once, but a guard may be turned on from the running session.
function isGuarding() {
  try {
    return /^const CULI = .*"guards": true/m.test(readFileSync(new URL(import.meta.url), "utf8"));
  } catch {
    return CULI.guards;
  }
}

// The first command whose files are on this machine. There is none once the package is gone.
function hookCommand() {
  for (const command of CULI.commands) {
    const flags = command.indexOf("--host");
    const start = command.slice(0, flags).map((word) => word.replace(/^~(?=\/)/, homedir));
    if (start.every((word) => word.startsWith("-") || existsSync(word))) {
      return [...start, ...command.slice(flags)];
    }
  }
  return [];
}

// `fields.env` sets variables, or with `undefined` unsets them, and is no part of the payload.
function hookOptions(stdout, fields) {
  // The host marks its whole process as it marks its agent's shell, which the hook distrusts.
  const env = { ...process.env, ...fields.env };
  for (const name in env) if (env[name] === undefined) delete env[name];
  for (const mark of CULI.marks) delete env[mark];
  // The host's own folder may have been removed.
  return { env, cwd: homedir(), stdio: ["pipe", stdout, "ignore"], windowsHide: true };
}

function payloadOf(event, fields) {
  return JSON.stringify({ ...fields, env: undefined, hook_event_name: event });
}

function replyIn(chunks) {
  try {
    return { ...JSON.parse(Buffer.concat(chunks).toString()) };
  } catch {
    return {};
  }
}

// Resolves to some of `context`, `notice`, `denial` and `answer`.
function askCuli(event, fields, deadlineMs = DEADLINE_MS) {
  return new Promise((resolve) => {
    const [program, ...words] = hookCommand();
    if (!program) return resolve({});
    const payload = payloadOf(event, fields);
    const child = spawn(program, words, hookOptions("pipe", fields));
    const chunks = [];
    const deadline = setTimeout(() => {
      child.kill("SIGKILL");
      child.stdout?.destroy();
      resolve({});
    }, deadlineMs);
    const finish = () => {
      clearTimeout(deadline);
      resolve(replyIn(chunks));
    };
    child.on("error", finish);
    child.on("close", finish);
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", () => {});
    child.stdin.end(payload);
  }).catch(() => ({}));
}

// For the end of a turn or a session, when the host may exit without awaiting us.
// The hook only queues a job, and leaves the work to a detached process.
function tellCuli(event, fields) {
  try {
    const [program, ...words] = hookCommand();
    if (!program) return;
    const limits = { timeout: DEADLINE_MS, killSignal: "SIGKILL" };
    const input = payloadOf(event, fields);
    spawnSync(program, words, { ...hookOptions("ignore", fields), ...limits, input });
  } catch {}
}
