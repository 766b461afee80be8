import { Refusal } from "@/lib/common/refusal";
import { MOST_REPORT_BYTES } from "@/lib/record/jobs/flux/flux-report";

const MIB = 1024 * 1024;

export const mostBodyBytesFor = (path: string) => (path === "/api/v1/flux" ? MOST_REPORT_BYTES : MIB);

export const tooLarge = (most: number) =>
  new Refusal(413, "body-too-large", `This request's body can be ${most / MIB} MiB at most.`);
