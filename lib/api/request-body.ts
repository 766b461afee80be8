import { Refusal } from "@/lib/common/refusal";

export type Body = { body: ReadableStream<Uint8Array> | null };

export const MOST_BODY_BYTES = 1024 * 1024;

export const tooLarge = () => new Refusal(413, "body-too-large", "A request's body can be 1 MiB at most.");

/** Counts as it reads, as a chunked body states no length. */
export function readBody({ body }: Body): Promise<string> {
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MOST_BODY_BYTES) throw tooLarge();
      controller.enqueue(chunk);
    },
  });
  return new Response(body?.pipeThrough(counter)).text();
}
