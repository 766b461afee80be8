// Next gives routes, pages and actions each their own copy of a module, so the one runtime lives on `globalThis`.
import type { Runtime } from "./runtime";

const holder = globalThis as { warrenRuntime?: Runtime };

export function setRuntime(started: Runtime): void {
  holder.warrenRuntime = started;
}

export function runtime(): Runtime {
  if (!holder.warrenRuntime) throw new Error("Start Warren with `npm start` or `warren`, not with `next`.");
  return holder.warrenRuntime;
}
