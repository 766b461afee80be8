import type { StoredMap } from "@/lib/store/stored-map";

/** While the rules are paused, the key "rules" holds who paused them, and when. */
export type PausedRules = StoredMap<"paused">;
