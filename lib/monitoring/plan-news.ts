import { utc } from "@/lib/scheduling/timing";
import { NOT_APPROVED } from "@/lib/engine/calendar";
import type { NewsSource } from "./news-item";

export const planNews: NewsSource = ({ operations, record }, tell) => {
  operations.on("step", ({ rabbit, operation, waiting, message }, before) => {
    const { request, reason, approval } = operation;
    const named = `The ${request.action} by ${request.actor}${reason ? ` ("${reason}")` : ""}`;
    if (approval && !before && waiting?.on === "approval") {
      tell({ rabbit, text: `${named} waits until ${utc(Date.parse(approval.expiresAt))}. ${approval.why}` });
    }
    if (message === NOT_APPROVED && before?.message !== message)
      tell({ rabbit, text: `${named} has expired. ${message}` });
  });
  record.on("entry", ({ action, rabbit, message }, before) => {
    if (action === "due" && !before && message) tell({ rabbit, text: message });
  });
};
