import { expect, test } from "vitest";
import { Refusal } from "@/lib/common/refusal";
import { ApiError, asUnreachable } from "./errors";

test("only the cluster's own failures are blamed on it", () => {
  for (const ours of [new TypeError("x is undefined"), new Refusal(503, "record-unavailable", "The disk is full.")])
    expect(asUnreachable(ours, "It cannot be read.")).toBe(ours);
  for (const cause of [new ApiError(503, {}), new Error("the connection failed")])
    expect(asUnreachable(cause, "It cannot be read.")).toMatchObject({ code: "cluster-unreachable", cause });
});
