import { parentPort } from "node:worker_threads";
import type { Reply, Request } from "./protocol.ts";
import { service, type Service } from "./service.ts";

parentPort?.on("message", (request: Request) => {
  void handleRequest(request).then((reply) => parentPort?.postMessage(reply));
});

async function handleRequest({ id, method, args }: Request): Promise<Reply> {
  try {
    const call = service[method as keyof Service] as (...args: unknown[]) => unknown;
    return { id, result: await call(...args) };
  } catch (error) {
    return { id, error: error instanceof Error ? error.message : String(error) };
  }
}
