import { type FileHandle, open, stat } from "node:fs/promises";
import { StringDecoder } from "node:string_decoder";

type OpenFile = { handle: FileHandle; position: number; tail: Buffer; rest: string; decoder: StringDecoder };

const TAIL_BYTES = 1024;
/** The API server takes no larger request, so what is longer is no line of its log. */
const LONGEST_LINE = 8 * 1024 * 1024;

/** Size alone cannot tell: the file may have grown back past the old position since. */
async function wasTruncated({ handle, position, tail }: OpenFile): Promise<boolean> {
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(tail.length), 0, tail.length, position - tail.length);
  return !buffer.subarray(0, bytesRead).equals(tail);
}

/** Reads a log from its start, and on through rotation by renaming or by truncation. */
export class FileFollower {
  #file: OpenFile | null = null;

  constructor(
    private readonly path: string,
    private readonly onLine: (line: string) => void,
  ) {}

  async readNewLines(): Promise<void> {
    if (this.#file && (await wasTruncated(this.#file))) await this.close();
    if (this.#file) {
      // Looked at before the last read, so that nothing written to a renamed file is missed.
      const [named, held] = await Promise.all([stat(this.path).catch(() => null), this.#file.handle.stat()]);
      await this.#readToEnd(this.#file);
      if (named === null || named.ino === held.ino) return;
      await this.close();
    }
    const handle = await open(this.path);
    this.#file = { handle, position: 0, tail: Buffer.alloc(0), rest: "", decoder: new StringDecoder() };
    await this.#readToEnd(this.#file);
  }

  async close(): Promise<void> {
    await this.#file?.handle.close();
    this.#file = null;
  }

  async #readToEnd(file: OpenFile): Promise<void> {
    const buffer = Buffer.allocUnsafe(256 * 1024);
    for (;;) {
      const { bytesRead } = await file.handle.read({ buffer, position: file.position });
      if (bytesRead === 0) return;
      file.position += bytesRead;
      file.tail = Buffer.from(buffer.subarray(Math.max(0, bytesRead - TAIL_BYTES), bytesRead));
      // A writer that goes on at its old position after a truncation leaves a hole of NULs before its next line.
      const lines = (file.rest + file.decoder.write(buffer.subarray(0, bytesRead)).replaceAll(/\0+/g, "")).split("\n");
      file.rest = (lines.pop() ?? "").slice(0, LONGEST_LINE);
      for (const line of lines) this.onLine(line);
    }
  }
}
