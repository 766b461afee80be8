/** A request that Warren turns down, with the HTTP status that fits and anything the caller needs to go on. */
export class Refusal extends Error {
  override readonly name = "Refusal";

  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly extra: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

/**
 * Use this in place of `instanceof`, which fails because Next gives routes and server actions their own copies of the
 * class.
 */
export const isRefusal = (error: unknown): error is Refusal => error instanceof Error && error.name === "Refusal";
