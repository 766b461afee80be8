export const ENDED_JOBS = "";
