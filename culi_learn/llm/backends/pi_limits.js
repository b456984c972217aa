// A pi extension for one call of culi-learn: one request, to the route's host, with an output limit.
import { writeSync } from "node:fs";

const HOST = process.env.CULI_HOST;

export default function (pi) {
  pi.on("before_agent_start", (event, ctx) => {
    // With a fault anywhere in models.json, pi goes on to the vendor's own address.
    if (HOST && ctx.model.baseUrl?.split("/")[2] !== HOST) {
      writeSync(2, "culi-learn allows no other host\n");
      process.exit(1);
    }
    const limit = Number(process.env.CULI_MAX_OUTPUT_TOKENS);
    ctx.model.maxTokens = Math.min(ctx.model.maxTokens, limit);
  });

  // After a call to a tool that it does not have, pi would ask the model again.
  pi.on("turn_end", (event, ctx) => {
    ctx.abort();
  });
}
