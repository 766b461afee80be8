// What is wrong with a part of NNF that belongs to no one rabbit.
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import type { ChecksOf } from "@/lib/model/problems/check";
import { controllerRemedy, liftFence, READ_CONTROLLER_LOG, withRemedy } from "@/lib/model/problems/remedies";

/** How long to wait before posting a controller that has just gone down, as its pod may only be being replaced. */
const RESTART_TIME = 30_000;

export const CONTROLLER_CHECKS = {
  "nnf-controller-down": {
    about: "controller",
    needs: "view",
    posted: "if urgent",
    postAfter: ({ raisedAt, began }) =>
      Date.parse(raisedAt) - Date.parse(began ?? raisedAt) < RESTART_TIME ? RESTART_TIME : 0,
    look({ controller, keepsCrashing }) {
      if (!controller) return "unseen";
      // A pod in a crash loop reads ready for a moment at each restart, which must not close the problem.
      if (controller.ready > 0) return keepsCrashing ? "unseen" : "absent";
      return { text: "is down", began: controller.downSince };
    },
    hurts: ({ waiting }) => waiting,
    isUrgent: () => true,
    remedy: ({ controller }) =>
      controller
        ? controllerRemedy(controller)
        : "Its Deployment is gone, or cannot be read. Install NNF again, or close this if it runs in another way.",
  },
} satisfies ChecksOf<"controller">;

export const SYSTEM_STORAGE_CHECKS = {
  "system-storage-failed": {
    about: "system storage",
    needs: "view",
    posted: "if urgent",
    look({ ready, error }) {
      if (error) return { text: `has failed: ${error}` };
      // NNF clears the error each time it tries again, so only `ready` shows that it is mended.
      return ready ? "absent" : "unseen";
    },
    isUrgent: () => true,
    remedy({ fenced: [first] }) {
      if (!first) return { words: "Mend what the error names. For NNF's log, run:", command: READ_CONTROLLER_LOG };
      const { rabbit, computes } = first;
      return withRemedy(`${rabbit} has fenced ${compressHostlist(computes)} off.`, liftFence(rabbit, computes));
    },
  },
} satisfies ChecksOf<"system storage">;
