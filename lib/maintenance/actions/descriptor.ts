// A descriptor defines one action: its texts, its button, its stages and its guards. Each has a file in descriptors/,
// and actions.ts lists them. Only an action's names and traits are kept elsewhere, in lib/model/actions, so that the
// command-line client can use those without loading the descriptors.
import type { DrainPolicy } from "@/lib/model/rabbits/rabbit";
import type { Row } from "@/lib/model/rabbits/views";
import type { Advice } from "./guards/advice";
import type { Guard } from "./guards/guard";
import type { ActionNames, Action } from "@/lib/model/actions/names";
import type { Stages } from "./stages";

export type Descriptor = ActionNames & {
  /** What the action is for. Its dialog shows this. */
  guidance: string;
  /** Replaces `guidance` where Warren runs with `--node-taint=false`, if that text would be wrong there. */
  guidanceWithoutDrains?: string;
  /** What a preview says of a rabbit for which the action has no stages left. */
  nothingToDo: string;
  /** Shown to someone who is about to cancel the action halfway: what becomes of the changes made so far. */
  afterCancel: string;
  /** What the rabbit's row says is being done to it while the engine carries this out. */
  shownAs: "draining" | "restoring" | null;
  /** The action that people often mean when they choose this one. Its dialog offers that instead. */
  mistakenFor: Action | null;
  /** Whether its dialog offers to plan it for later. */
  offersLaterStart: boolean;
  /** Where its button goes. "batch" is beside the everyday ones for several rabbits, and in the menu for one. */
  button: "everyday" | "batch" | "menu";
  /**
   * Whether the rabbit gets the action's button, which it should if the action could change anything. Where Nodes
   * cannot be read, it is better to offer the button and let the preview explain than to hide it.
   */
  isOffered(row: Row, policy: DrainPolicy): boolean;
  needsReason: boolean;
  /** The action can harm a job or a pod, so confirming it takes typing, even for a single rabbit. */
  dangerous: boolean;
  stages: Stages;
  /** In the order in which their findings are shown. The first blocker decides what becomes of a step. */
  guards: Guard[];
  advice: Advice[];
  /**
   * Every kind of write that the action can ever make, which decides the rights that it takes. A step that has waited
   * can need other writes than its preview showed.
   */
  writes: ("storages" | "nodes" | "evictions" | "pod-deletions")[];
  /**
   * The actions that this one contradicts. An unfinished request for one of them is cancelled when someone asks Warren
   * for this action, or does the same with another tool.
   */
  cancels: Action[];
};
