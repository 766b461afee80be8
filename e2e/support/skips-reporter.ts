import type { Reporter, TestCase, TestResult } from "@playwright/test/reporter";
import { groupBy } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { kubernetesBin } from "../cluster/binaries";

/** A run's last lines say what it did not try, so that a pass is not taken for more than it is. */
export default class SkipsReporter implements Reporter {
  readonly #reasons: string[] = [];

  onTestEnd({ annotations }: TestCase, { status }: TestResult) {
    if (status === "skipped")
      this.#reasons.push(annotations.find(({ type }) => type === "skip")?.description ?? "not run");
  }

  async onExit() {
    for (const [reason, same] of groupBy(this.#reasons, (one) => one))
      console.log(`Skipped ${plural(same.length, "test")}: ${reason}.`);
    if (!kubernetesBin())
      console.log(
        "These tests ran on the embedded API, and not on a real one. For that, install micromamba and run them again.",
      );
  }
}
