// An OpenCode plugin for one call of culi-learn: one request, to the route's host, with no tools
// and an output limit.
import { writeSync } from "node:fs";

const LIMIT = Number(process.env.CULI_MAX_OUTPUT_TOKENS);
const IS_SUBSCRIPTION = process.env.CULI_IS_SUBSCRIPTION === "1";
const HOST = process.env.CULI_HOST;
let hasAsked = false;

// OpenCode sends OpenAI no limit at all, because a ChatGPT subscription refuses one.
function limited(tokens) {
  if (tokens === undefined && IS_SUBSCRIPTION) {
    return undefined;
  }
  return Math.min(tokens || LIMIT, LIMIT);
}

function allowOneRequest() {
  if (hasAsked) {
    throw new Error("culi-learn allows one request");
  }
  hasAsked = true;
}

// With a provider's settings that it does not take, it goes on to the vendor's own address.
function allowOnlyOurHost(address) {
  if (HOST && address?.split("/")[2] !== HOST) {
    throw new Error("culi-learn allows no other host");
  }
}

// Version 1 retries in silence, and its events leave out the HTTP status.
async function server() {
  const send = globalThis.fetch;
  let status;
  let code;
  globalThis.fetch = async (...request) => {
    try {
      const response = await send(...request);
      status = response.ok ? undefined : response.status;
      return response;
    } catch (error) {
      code = error.code;
      throw error;
    }
  };
  return {
    "chat.params": async (input, parameters) => {
      allowOneRequest();
      allowOnlyOurHost(input.provider.options.baseURL || input.model.api.url);
      parameters.maxOutputTokens = limited(parameters.maxOutputTokens);
    },
    event: async ({ event }) => {
      if (event.type === "session.status" && event.properties.status.type === "retry") {
        const message = [event.properties.status.message, code].filter(Boolean).join(" ");
        writeSync(1, JSON.stringify({ type: "error", error: { message, status } }) + "\n");
        process.exit(1);
      }
    },
  };
}

async function setup(context) {
  if (!context.session) {
    return; // version 1 calls this too
  }
  await context.session.hook("context", (request) => {
    allowOneRequest();
    // `skill` is offered even when it is denied.
    for (const name of Object.keys(request.tools)) {
      delete request.tools[name];
    }
    request.options.maxTokens = limited(request.options.maxTokens);
  });
  await context.session.hook("model.request", (request) => allowOnlyOurHost(request.baseURL));
  await context.session.hook("retry", (failure) => {
    failure.decision = { retry: false };
  });
}

export default { id: "culi-learn-limits", server, setup };
