// OpenCode 1 takes the hooks that `server` returns. OpenCode 2 calls `setup`.
const WRITING_TOOLS = ["bash", "shell", "edit", "write", "apply_patch", "patch"];
const TOOLS = [...WRITING_TOOLS, "read"];
// After so long, the session may have gone on in another process.
const OUT_OF_SIGHT_MS = 3600_000;
const CLIENT_MS = 5000;

// An exception in a handler would fail the prompt or the tool call.
function safely(handler) {
  return async (...values) => {
    try {
      return await handler(...values);
    } catch {}
  };
}

// Only these two stop anything, and only with our hook's own words.
function stoppingWith(handler) {
  return async (...values) => {
    const reason = await safely(handler)(...values);
    if (reason) throw new Error(reason);
  };
}

// Neither version puts a time limit on a plugin.
function inTime(promise) {
  return new Promise((resolve, reject) => {
    const deadline = setTimeout(reject, CLIENT_MS);
    promise.then(resolve, reject).finally(() => clearTimeout(deadline));
  });
}

function readingMs(text) {
  return Math.min(2000 + 20 * text.length, 15_000);
}

// What both versions do. `describe` gives a session's `parent`, its `fields` for every payload,
// and `writtenAt` if it has a history.
class Sessions {
  #known = new Map();

  constructor(describe) {
    this.describe = describe;
  }

  async get(id) {
    if (!this.#known.has(id)) {
      const { parent, fields, writtenAt } = await this.describe(id);
      const session = { fields: { ...fields, session_id: id }, writtenAt, seenAt: Date.now() };
      session.start = writtenAt ? "resumed" : "new";
      if (parent) {
        session.top = await this.get(parent).then((above) => above.top ?? above);
        session.fields.subagent = id;
        session.fields.session_id = session.top.fields.session_id;
      }
      if (!this.#known.has(id)) this.#known.set(id, session);
    }
    return this.#known.get(id);
  }

  ask(session, event, fields) {
    session.seenAt = Date.now();
    return askCuli(event, { ...session.fields, ...fields, env: (session.top ?? session).env });
  }

  // The standing cards go into each request, and are never saved.
  started(session, fields) {
    if (session.start) {
      const event = session.top ? "subagent_start" : "start";
      const how = { start: session.start, written_at: session.writtenAt };
      session.standing = this.ask(session, event, { ...fields, ...how });
      session.start = session.writtenAt = undefined;
    }
    return session.standing;
  }

  async standingCards(id) {
    return (await this.started(await this.get(id))).context;
  }

  async prompted(id, fields, env) {
    const session = await this.get(id);
    if (session.top) return {};
    const isOtherClient = JSON.stringify(env) !== JSON.stringify(session.env);
    if (!session.start && (isOtherClient || Date.now() - session.seenAt > OUT_OF_SIGHT_MS)) {
      session.start = "resumed";
      session.writtenAt = (await this.describe(id)).writtenAt;
    }
    session.env = env;
    const start = session.start;
    const { notice } = await this.started(session, { shows_notices: fields.shows_notices });
    const reply = await this.ask(session, "prompt", fields);
    const lines = [start && notice, reply.notice, reply.answer];
    return { ...reply, start, shown: lines.filter(Boolean).join("\n") };
  }

  async denial(id, tool, input) {
    if (!WRITING_TOOLS.includes(tool) || !isGuarding()) return undefined;
    return (await this.ask(await this.get(id), "tool_use", { tool, input })).denial;
  }

  // `failure` is the output of a call that failed.
  async cardsAfter(id, tool, input, { failure, isNewFile }) {
    if (!TOOLS.includes(tool)) return undefined;
    const event = failure === undefined ? "tool_result" : "failure";
    const fields = { tool, input, output: failure, is_new_file: isNewFile };
    return (await this.ask(await this.get(id), event, fields)).context;
  }

  compacted(id) {
    const session = this.#known.get(id);
    if (session) session.start ??= "compacted";
  }

  // Not for a session that we have not seen start: that would put its whole history in our sight.
  ended(id, event) {
    const session = this.#known.get(id);
    if (session?.standing && !session.top) tellCuli(event, { ...session.fields, env: session.env });
  }

  allEnded() {
    for (const id of this.#known.keys()) this.ended(id, "session_end");
  }
}

// Version 1 runs in the process that the person started. An editor or a server leaves it open.
function senderIn1() {
  const words = process.argv;
  if (/tui.worker\.[jt]s$/.test(words[1])) return { is_scripted: false, shows_notices: true };
  if (words.includes("-i") || words.includes("--interactive")) return {};
  if (words.includes("run")) return { is_scripted: true };
  const hasPerson = words.includes("--mini") || process.env.OPENCODE_CLIENT === "desktop";
  return hasPerson ? { is_scripted: false } : {};
}

async function server({ client, directory }) {
  const sessions = new Sessions(async (id) => {
    const path = { id };
    const { data } = await inTime(client.session.get({ path }));
    const [last] = (await inTime(client.session.messages({ path, query: { limit: 1 } }))).data;
    // Only a preview's version names its channel.
    const channel = /^0\.0\.0-(.+)-\d+$|^(local)$/.exec(data.version)?.findLast(Boolean);
    const fields = { generation: 1, channel, cwd: data.directory ?? directory };
    return { parent: data.parentID, fields, writtenAt: last?.info.time.created };
  });
  const expanding = new Set(); // the sessions whose next prompt is a command's template
  const unanswered = new Set(); // calls that have begun, and have had no hook after them
  const cardsForErrors = new Map();

  const toast = safely((message) => {
    const duration = 2 * readingMs(message);
    return client.tui.showToast({ body: { message, variant: "info", duration } });
  });

  async function onPrompt({ sessionID }, { message, parts }) {
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored);
    const fields = { ...senderIn1(), prompt: typed.map((part) => part.text).join("\n") };
    if (expanding.delete(sessionID)) fields.is_scripted = true;
    const reply = await sessions.prompted(sessionID, fields);
    // It was dated before our hook ran, and would pass for history that no hook saw.
    if (reply.start) message.time.created = Date.now();
    // There is one toast at a time, and a stopped prompt first gets the client's error.
    if (reply.shown) setTimeout(toast, reply.answer ? 700 : 0, reply.shown);
    if (reply.context) {
      const id = `${parts.at(-1).id}culi`;
      const text = reply.context;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    }
    return reply.answer;
  }

  async function addStandingCards({ sessionID }, { system }) {
    if (!sessionID || system[0]?.startsWith("You are a title generator")) return;
    const cards = await sessions.standingCards(sessionID);
    // Some models take only one system message.
    if (cards) system.push([system.pop(), cards].filter(Boolean).join("\n\n"));
  }

  async function beforeTool({ sessionID, tool, callID }, { args }) {
    const denial = await sessions.denial(sessionID, tool, args);
    if (!denial && TOOLS.includes(tool)) unanswered.add(callID);
    return denial;
  }

  async function afterTool({ sessionID, tool, callID, args }, result) {
    unanswered.delete(callID);
    const { exit, exists } = result.metadata ?? {};
    const outcome = { failure: exit ? result.output : undefined, isNewFile: exists === false };
    const cards = await sessions.cardsAfter(sessionID, tool, args, outcome);
    if (cards) result.output += `\n\n${cards}`;
  }

  // No hook runs after a tool that throws, so its error is met in each later request.
  async function addCardsToErrors(_, { messages }) {
    for (const part of messages.flatMap((message) => message.parts)) {
      if (part.state?.status !== "error") continue;
      const { input, error } = part.state;
      if (unanswered.delete(part.callID) && !/^The user |^Tool execution aborted/.test(error)) {
        const cards = await sessions.cardsAfter(part.sessionID, part.tool, input, { failure: error });
        if (cards) cardsForErrors.set(part.id, cards);
      }
      const cards = cardsForErrors.get(part.id);
      if (cards) part.state = { ...part.state, error: `${error}\n\n${cards}` };
    }
  }

  function onEvent({ event: { type, properties } }) {
    if (type === "session.compacted") sessions.compacted(properties.sessionID);
    if (type === "session.idle") sessions.ended(properties.sessionID, "turn_end");
  }

  return {
    "command.execute.before": safely(({ sessionID }) => void expanding.add(sessionID)),
    "chat.message": stoppingWith(onPrompt),
    "experimental.chat.system.transform": safely(addStandingCards),
    "experimental.chat.messages.transform": safely(addCardsToErrors),
    "tool.execute.before": stoppingWith(beforeTool),
    "tool.execute.after": safely(afterTool),
    event: safely(onEvent),
    dispose: safely(() => sessions.allEnded()),
  };
}

// Version 2 runs us in a service that all clients share, so only the prompt shows its sender:
// the terminal always lists the agents that it mentions, and `run` only its files.
function senderIn2({ prompt, metadata }, app) {
  if (metadata?.source) return { is_scripted: true };
  if (prompt.agents) return { is_scripted: false, shows_notices: true };
  return prompt.files && app.name === "cli" ? { is_scripted: true } : {};
}

// The service has the environment of whichever client started it. That of a session's own client,
// with its CULI_DISABLE, reaches only shell commands. So one is begun, and stopped before it runs.
async function environmentReader(ctx) {
  const line = "# culi-learn reads its settings: ";
  const found = new Map();
  await ctx.shell.hook("create.before", ({ command, env }) => {
    if (!command.startsWith(line) || !found.has(command)) return;
    const names = Object.keys({ ...process.env, ...env }).filter((name) => /^CULI_/.test(name));
    found.set(command, Object.fromEntries(names.sort().map((name) => [name, env[name]])));
    throw new Error("not to be run");
  });
  return async (sessionID, messageID) => {
    const command = line + messageID;
    found.set(command, undefined);
    await safely(async () => {
      const shell = (await inTime(ctx.tool.list())).find((tool) => tool.name === "shell");
      const signal = AbortSignal.timeout(CLIENT_MS);
      await inTime(shell.execute({ command }, { sessionID, signal, progress: async () => {} }));
    })();
    const env = found.get(command);
    found.delete(command);
    return env;
  };
}

async function setup(ctx) {
  if (!ctx.session) return undefined; // version 1 calls this too
  const sessions = new Sessions(async (sessionID) => {
    const { parentID, fork, time, location } = await inTime(ctx.session.get({ sessionID }));
    const fields = { generation: 2, channel: ctx.app.channel, cwd: location.directory };
    const hasHistory = fork || time.busy || (await inTime(ctx.session.context({ sessionID }))).length;
    return { parent: parentID, fields, writtenAt: hasHistory ? time.updated : undefined };
  });
  const environmentOf = await safely(environmentReader)(ctx);

  async function onPrompt(event) {
    const { sessionID } = event;
    const fields = { ...senderIn2(event, ctx.app), prompt: event.prompt.text };
    const env = await environmentOf?.(sessionID, event.messageID);
    const { context, shown, answer, start } = await sessions.prompted(sessionID, fields, env);
    if (context || shown) {
      // The person sees only the description, and the model only the text, which must be some.
      const text = context ?? "<culi-cards></culi-cards>";
      const note = { sessionID, text, resume: false, ...(shown && { description: shown }) };
      await safely(() => inTime(ctx.session.synthetic(note)))();
    }
    // The terminal closes a session whose first prompt is stopped, and the answer goes with it.
    if (answer && start === "new") await new Promise((done) => setTimeout(done, readingMs(shown)));
    return answer;
  }

  async function addStandingCards({ sessionID, system }) {
    const text = await sessions.standingCards(sessionID);
    if (text) system.push({ type: "text", text });
  }

  async function afterTool(event) {
    const { sessionID, tool, input, result, error } = event;
    if (error) {
      if (error.error?._tag?.startsWith("Permission.")) return;
      const cards = await sessions.cardsAfter(sessionID, tool, input, { failure: error.message });
      if (cards) error.message += `\n\n${cards}`;
      return;
    }
    const content = [result.content ?? []].flat().map((part) => {
      return typeof part === "string" ? { type: "text", text: part } : part;
    });
    const outcome = { isNewFile: result.output?.existed === false };
    if (result.metadata?.exit) outcome.failure = content.map((part) => part.text ?? "").join("\n");
    const text = await sessions.cardsAfter(sessionID, tool, input, outcome);
    if (text) event.result = { ...result, content: [...content, { type: "text", text }] };
  }

  const stopped = new AbortController();
  async function followEvents() {
    for await (const { type, data } of ctx.event.subscribe({ signal: stopped.signal })) {
      if (type === "session.compaction.ended") sessions.compacted(data.sessionID);
      if (/^session\.execution\.(succeeded|interrupted|failed)$/.test(type)) {
        sessions.ended(data.sessionID, "turn_end");
      }
    }
  }

  const beforeTool = ({ sessionID, tool, input }) => sessions.denial(sessionID, tool, input);
  await ctx.session.hook("prompt", stoppingWith(onPrompt));
  await ctx.session.hook("context", safely(addStandingCards));
  await ctx.tool.hook("execute.before", stoppingWith(beforeTool));
  await ctx.tool.hook("execute.after", safely(afterTool));
  safely(followEvents)();
  return safely(() => {
    stopped.abort();
    sessions.allEnded();
  });
}

export default { id: "culi-learn", server, setup: safely(setup) };
