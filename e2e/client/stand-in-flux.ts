import fs from "node:fs";
import type { Shell } from "./shell";

/** Puts the stand-in on the shell's PATH, in this state. Returns the variable that makes `flux` use it. */
export function standInFlux({ folder }: Shell, state: object = {}) {
  if (!fs.existsSync(`${folder}/flux`)) fs.symlinkSync(`${import.meta.dirname}/flux-stand-in.cjs`, `${folder}/flux`);
  fs.writeFileSync(`${folder}/flux.json`, JSON.stringify(state));
  return { FLUX_URI: folder };
}
