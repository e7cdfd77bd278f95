import { findOriginNodes } from "../../../../resolve/flow/queries.ts";
import type { Program } from "../../../../resolve/flow/program.ts";
import {
  getReceiver,
  findArgument,
  getCalleeLastName,
  getLastName,
  getStringValue,
} from "../../../../syntax/python.ts";
import type { SyntaxNode } from "../../../../syntax/syntax-node.ts";

const DTYPE = /dtype|^torch\.(?:b?float|u?int|long|half|double|bool|channels_last)/i;

/** Returns the device argument of `call`: `device=`, or the first argument of `.to()` unless it is a dtype. */
export function findDeviceArgument(call: SyntaxNode): SyntaxNode | undefined {
  const argument = findArgument(call, "device", getCalleeLastName(call) === "to" ? 0 : undefined);
  return argument && !DTYPE.test(argument.text) && argument.type !== "none" ? argument : undefined;
}

/** Returns the device to which the method call `node` moves its receiver, or undefined if it is no such call. */
export function getMoveTarget(node: SyntaxNode, program: Program): "cpu" | "gpu" | undefined {
  if (node.type !== "call" || !getReceiver(node)) return undefined;
  const name = getCalleeLastName(node);
  if (name === "cpu") return "cpu";
  if (name === "cuda" || name === "type_as") return "gpu";
  const device = name === "to" ? findDeviceArgument(node) : undefined;
  return device && (isCpuDevice(device, program) ? "cpu" : "gpu");
}

/** Returns whether every origin of the device expression `node` is a literal `"cpu"` outside an option's default. */
export function isCpuDevice(node: SyntaxNode, program: Program): boolean {
  const origins = findOriginNodes(node, program);
  const getName = (origin: SyntaxNode): string | undefined =>
    getStringValue(getLastName(origin.getField("function")) === "device" ? findArgument(origin, "type", 0) : origin);
  return node.type !== "attribute" && origins.length > 0 && origins.every((origin) => getName(origin) === "cpu");
}
