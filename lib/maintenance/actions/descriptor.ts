// All that there is to say of an action. Each has a file of its own, and `actions.ts` lists them. Only its names and its
// traits are elsewhere, in lib/model/actions, where the command-line client can have them without loading these.
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";
import type { Row } from "@/lib/model/rabbits/views";
import type { Advice } from "./guards/advice";
import type { Guard } from "./guards/guards";
import type { ActionNames, Action } from "@/lib/model/actions/names";
import type { Stages } from "./stages";

export type Descriptor = ActionNames & {
  /** What it is for, in its dialog. */
  guidance: string;
  /** In place of that where Warren runs with `--node-taint=false`, if it would be wrong there. */
  guidanceWithoutDrains?: string;
  nothingToDo: string;
  /** For someone who is about to cancel it halfway: what becomes of the changes that it has made. */
  afterCancel: string;
  /** What the rabbit's row says is being done to it while the engine carries this out. */
  shownAs: "draining" | "restoring" | null;
  /** The action that people often mean when they choose this one. Its dialog offers that instead. */
  mistakenFor: Action | null;
  /** Whether its dialog offers to plan it for later. */
  offersLaterStart: boolean;
  /** Where its button goes. "batch" is beside the everyday ones for several rabbits, and in the menu for one. */
  button: "everyday" | "batch" | "menu";
  /** Whether it could do anything to the rabbit. Where Nodes cannot be read, a preview that says so beats no button. */
  isOffered(row: Row, policy: DrainPolicy): boolean;
  needsReason: boolean;
  /** It can harm a job or a pod, so even one rabbit's name must be typed. */
  dangerous: boolean;
  stages: Stages;
  /** In the order in which their findings are shown. The first blocker decides what becomes of a step. */
  guards: Guard[];
  advice: Advice[];
  /** All that it may come to write, as a waiting step can take another way than its preview did. */
  writes: ("storages" | "nodes" | "evictions" | "pod-deletions")[];
  /** The unfinished requests that it contradicts, whether it is asked of Warren or done with another tool. */
  cancels: Action[];
};
