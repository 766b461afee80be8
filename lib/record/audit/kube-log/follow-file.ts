import { type FileHandle, open, stat } from "node:fs/promises";
import { StringDecoder } from "node:string_decoder";

/** `tail` is the last bytes that were read, and `rest` the start of a line whose end has not been written yet. */
type OpenFile = { handle: FileHandle; position: number; tail: Buffer; rest: string; decoder: StringDecoder };

const TAIL_BYTES = 1024;
/** The API server accepts no request this large, so a longer line is garbage, and is cut to bound memory. */
const LONGEST_LINE = 8 * 1024 * 1024;

/**
 * Checks that the last bytes read are still there. The size cannot tell: a truncated file may have grown back since.
 */
async function wasTruncated({ handle, position, tail }: OpenFile): Promise<boolean> {
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(tail.length), 0, tail.length, position - tail.length);
  return !buffer.subarray(0, bytesRead).equals(tail);
}

/**
 * Reads a log line by line from its start, like `tail -F`. It follows rotation, whether by renaming or by truncation.
 */
export class FileFollower {
  #file: OpenFile | null = null;

  constructor(
    private readonly path: string,
    private readonly onLine: (line: string) => void,
  ) {}

  async readNewLines(): Promise<void> {
    if (this.#file && (await wasTruncated(this.#file))) await this.close();
    if (this.#file) {
      // Check for a rename first and read afterwards. The other way round, lines written to the old file in between
      // would be missed.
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
      const text = file.decoder.write(buffer.subarray(0, bytesRead)).replaceAll(/\0+/g, "");
      const lines = (file.rest + text).split("\n");
      file.rest = (lines.pop() ?? "").slice(0, LONGEST_LINE);
      for (const line of lines) this.onLine(line);
    }
  }
}
