// pi's part: its events become calls of the hook.
const SHELLS = ["bash", "powershell"];
const GUARDED_TOOLS = [...SHELLS, "edit"];
const SEEN_TOOLS = [...GUARDED_TOOLS, "write", "read"];
const ABORTED = /(Command|Operation) aborted$/;

// Versions before 0.78.1 have no `mode`.
function isAtTerminal(ctx) {
  return ctx.hasUI && (ctx.mode ?? "tui") === "tui";
}

// `pi -c` and `pi --fork` give the reason "startup" too.
function startOf(event, ctx) {
  if (!ctx.sessionManager.getEntries().some((entry) => entry.type === "message")) return "new";
  return event.reason === "fork" ? "forked" : "resumed";
}

// The source is "interactive" under `-p` too.
function senderOf(event, ctx) {
  if (event.source === "extension" || !ctx.hasUI) return "script";
  const isArgument = process.argv.includes(event.text) || event.text.startsWith('<file name="');
  const isInAgentsShell = Boolean(process.env.PI_SESSION_ID);
  if (event.source !== "interactive" || isArgument || isInAgentsShell) return "unknown";
  return isAtTerminal(ctx) ? "person" : "unknown";
}

function textOf(content) {
  if (typeof content === "string") return content;
  return content.map((block) => block.text ?? "").join("\n");
}

export default function (pi) {
  const owed = new Set(); // text for the model that is not in the session yet
  const askedBefore = new Set(); // the ids of tool calls
  let templateArguments = []; // of the templates on their way to the model
  let otherPrompts = []; // how the other prompts on their way begin

  // An exception in `tool_call` would block the tool.
  function on(name, handler) {
    pi.on(name, async (event, ctx) => {
      try {
        return await handler(event, ctx);
      } catch {
        return undefined;
      }
    });
  }

  async function ask(event, ctx, fields) {
    const reply = await askCuli(event, {
      session_id: ctx.sessionManager.getSessionId(),
      transcript: ctx.sessionManager.getSessionFile(),
      cwd: ctx.cwd,
      shows_notices: isAtTerminal(ctx),
      ...fields,
    });
    if (reply.context) owed.add(reply.context);
    const line = reply.answer || reply.notice;
    if (line && isAtTerminal(ctx)) ctx.ui.notify(line, "info");
    return reply;
  }

  // pi saves this as an extension's message, so it cannot pass for typed words.
  function owedMessage() {
    return { customType: "culi-cards", content: [...owed].join("\n"), display: false };
  }

  function takeOwed() {
    const message = owedMessage();
    owed.clear();
    return message;
  }

  // There is no file before the first prompt, nor with `--no-session`. Its job would wait for days.
  async function queueSession(event, ctx) {
    if (existsSync(ctx.sessionManager.getSessionFile() ?? "")) await ask(event, ctx);
  }

  // Of a skill or a template, only the arguments are the person's words.
  function wordsIn(text) {
    const [call, name] = /^\/(\S+)\s*/.exec(text) ?? [];
    const command = call && pi.getCommands().find((known) => known.name === name);
    if (!command) return { words: text, begins: text };
    const words = text.slice(call.length);
    return command.source === "prompt" ? { words, isTemplate: true } : { words, begins: "<skill " };
  }

  on("session_start", async (event, ctx) => {
    await ask("start", ctx, { start: startOf(event, ctx) });
  });

  // Either may have taken the cards out of the context.
  for (const name of ["session_compact", "session_tree"]) {
    on(name, async (_, ctx) => {
      await ask("start", ctx, { start: "compacted" });
    });
  }

  // Unlike `before_agent_start`, this also comes for words typed during a turn.
  on("input", async (event, ctx) => {
    const { words, begins, isTemplate } = wordsIn(event.text);
    const sender = senderOf(event, ctx);
    const reply = await ask("prompt", ctx, {
      prompt: words,
      is_scripted: sender !== "person",
      is_in_doubt: sender === "unknown",
    });
    if (reply.answer) return { action: "handled" };
    if (isTemplate) templateArguments.push(words);
    else otherPrompts.push(begins);
  });

  // pi saves a template's text as if it had been typed. This entry goes just before it.
  on("message_end", ({ message }) => {
    if (message.role !== "user" || !templateArguments.length) return;
    const text = textOf(message.content);
    if (otherPrompts.some((begins) => text.startsWith(begins))) return;
    pi.appendEntry("culi-template", { arguments: templateArguments.shift() });
  });

  on("before_agent_start", () => {
    if (owed.size) return { message: takeOwed() };
  });

  // Within a turn, a saved message could cost another request, or follow the last reply, which
  // `-p` then would not print. So it is lent to each request until a tool or a prompt comes.
  on("context", ({ messages }) => {
    if (!owed.size) return;
    return { messages: [...messages, { role: "custom", ...owedMessage(), timestamp: Date.now() }] };
  });

  on("tool_call", async ({ toolName: tool, toolCallId, input }, ctx) => {
    // After a write, nothing tells what the file held.
    const mustBeBefore = tool === "write" || (GUARDED_TOOLS.includes(tool) && isGuarding());
    if (!mustBeBefore) return;
    const { denial } = await ask("tool_use", ctx, { tool, input });
    if (denial) return { block: true, reason: denial };
    askedBefore.add(toolCallId);
  });

  on("tool_result", async ({ toolName: tool, toolCallId, input, content, isError }, ctx) => {
    const wasAsked = askedBefore.delete(toolCallId);
    const isDue = SEEN_TOOLS.includes(tool) && !wasAsked;
    if (isError) {
      const output = textOf(content);
      const mayHaveAFix = isDue || SHELLS.includes(tool);
      if (mayHaveAFix && !ABORTED.test(output)) await ask("failure", ctx, { tool, input, output });
    } else if (isDue) {
      await ask("tool_result", ctx, { tool, input });
    }
    if (!owed.size) return;
    const message = takeOwed();
    // Versions without `mode` would queue a message, and might spend a request on it alone.
    if (!ctx.mode) return { content: [...content, { type: "text", text: message.content }] };
    pi.sendMessage(message, { triggerTurn: false });
  });

  // The file is complete by now, and unlike `agent_settled`, every version sends this.
  on("agent_end", async (_, ctx) => {
    askedBefore.clear();
    templateArguments = [];
    otherPrompts = [];
    await queueSession("turn_end", ctx);
  });

  on("session_shutdown", (_, ctx) => queueSession("session_end", ctx));
}
