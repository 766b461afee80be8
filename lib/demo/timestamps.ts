// Times in Kubernetes' two formats: `Time` has whole seconds, and `MicroTime` has microseconds.
export const timestamp = (date = new Date()) => date.toISOString().replace(/\.\d+Z$/, "Z");
export const microTimestamp = (date = new Date()) => date.toISOString().replace("Z", "000Z");
export const minutesAgo = (minutes: number) => new Date(Date.now() - minutes * 60_000);
