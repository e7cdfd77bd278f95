import { listLogs } from "../../node/list-logs.ts";
import * as handlers from "./handlers.ts";
import * as streams from "./streams.ts";

/** The worker's RPC methods. Arguments and results are plain data. */
export const service = { ...streams, ...handlers, listLogs, ping: (): void => undefined };

export type Service = typeof service;
