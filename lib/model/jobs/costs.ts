// What following a piece of advice costs.

export const COSTS = ["nothing", "nodes", "job", "work", "data"] as const;
export type Cost = (typeof COSTS)[number];

export const COST_WORDS: Record<Cost, string> = {
  nothing: "Loses nothing",
  nodes: "Takes nodes out",
  job: "Ends the job",
  work: "Cuts the work short",
  data: "Loses data",
};
