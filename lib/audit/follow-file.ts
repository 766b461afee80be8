import { type FileHandle, open, stat } from "node:fs/promises";
import { StringDecoder } from "node:string_decoder";

type OpenFile = { handle: FileHandle; position: number; rest: string; decoder: StringDecoder };

/** Reads a log from its start, and on through rotation by renaming or by truncation. */
export class FileFollower {
  /** When the first file that it read was created. */
  since = Infinity;
  #file: OpenFile | null = null;

  constructor(
    private readonly path: string,
    private readonly onLine: (line: string) => void,
  ) {}

  async readNewLines(): Promise<void> {
    if (this.#file) {
      // Looked at before the last read, so that nothing written to a renamed file is missed.
      const [named, held] = await Promise.all([stat(this.path).catch(() => null), this.#file.handle.stat()]);
      const rotated = named !== null && (named.ino !== held.ino || held.size < this.#file.position);
      await this.#readToEnd(this.#file);
      if (!rotated) return;
      await this.close();
    }
    const handle = await open(this.path);
    this.since = Math.min(this.since, (await handle.stat()).birthtimeMs || Date.now());
    this.#file = { handle, position: 0, rest: "", decoder: new StringDecoder() };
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
      const lines = (file.rest + file.decoder.write(buffer.subarray(0, bytesRead))).split("\n");
      file.rest = lines.pop() ?? "";
      for (const line of lines) this.onLine(line);
    }
  }
}
