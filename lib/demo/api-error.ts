import { STATUS_CODES } from "node:http";

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly reason = STATUS_CODES[status]?.replaceAll(" ", ""),
    readonly details?: object,
  ) {
    super(message);
  }

  toStatus() {
    const { status: code, message, reason, details } = this;
    return { kind: "Status", apiVersion: "v1", metadata: {}, status: "Failure", message, reason, details, code };
  }
}

/** A `catch` handler that lets the given HTTP statuses pass. */
export function ignoring(...statuses: number[]) {
  return (error: unknown): undefined => {
    if (!(error instanceof ApiError && statuses.includes(error.status))) throw error;
  };
}
