import type { Framework } from "./framework.ts";

export const ULTRALYTICS = {
  packages: "ultralytics",
  backend: "torch",
  skipsVendoredCopy: true,
  trainer: {
    prefilterPattern: /^from ultralytics import [^\n]*(?:YOLO|RTDETR)/m,
    callee: /^train$/,
    arguments: {
      "train-batch": ["batch", 16],
      "image-size": ["imgsz", 640],
      workers: ["workers", 8],
      fp16: ["amp", true],
    },
  },
} satisfies Framework;
