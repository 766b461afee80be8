import { Refusal } from "@/lib/common/refusal";
import { MOST_REPORT_BYTES } from "@/lib/jobs/flux-report";

export type Body = { body: ReadableStream<Uint8Array> | null };

const MIB = 1024 * 1024;

export const mostBodyBytesFor = (path: string) => (path === "/api/v1/flux" ? MOST_REPORT_BYTES : MIB);

export const tooLarge = (most: number) =>
  new Refusal(413, "body-too-large", `This request's body can be ${most / MIB} MiB at most.`);

/** Counts as it reads, as a chunked body states no length. */
export function readBody({ body }: Body, most = MIB): Promise<string> {
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > most) throw tooLarge(most);
      controller.enqueue(chunk);
    },
  });
  return new Response(body?.pipeThrough(counter)).text();
}
