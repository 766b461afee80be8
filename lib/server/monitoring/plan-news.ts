import type { Request } from "@/lib/maintenance/actions/situation";
import { present } from "@/lib/common/collections";
import { NOT_APPROVED } from "@/lib/maintenance/engine/admission/calendar";
import { named } from "@/lib/maintenance/engine/cancelling/replacing";
import { utc } from "@/lib/maintenance/scheduling/timing";
import type { NewsSource } from "./news-item";

/** A request's start time, window and due time in words. Empty for a request that is to be carried out now. */
const scheduleOf = ({ notBefore, window, dueBy }: Request, now: number) =>
  present([
    notBefore && Date.parse(notBefore) > now && `from ${utc(Date.parse(notBefore))}`,
    window && `during ${window}`,
    dueBy && `due by ${utc(Date.parse(dueBy))}`,
  ]).join(", ");

/** Posts about future work: that it is planned or called off, that it waits for approval, or that it is late. */
export const planNews: NewsSource = ({ operations, record, clock }, tell) => {
  operations.on("step", (step, before) => {
    const { rabbit, operation, waiting, message, state, begunAt } = step;
    const { id, request, approval } = operation;
    const say = (news: string) => tell({ rabbit, text: `The ${named(step)} ${news}`, path: `/operations/${id}` });
    const awaitsApproval = waiting?.on === "approval";
    if (approval && !before && awaitsApproval)
      say(`waits until ${utc(Date.parse(approval.expiresAt))}. ${approval.why}`);
    if (message === NOT_APPROVED && before?.message !== message) say(`has expired. ${message}`);

    const plan = scheduleOf(request, clock.now());
    if (!plan || awaitsApproval || state === "failed") return;
    const wasAgreed = before !== null && before.waiting?.on !== "approval";
    if (!wasAgreed && state !== "cancelled") say(`is planned: ${plan}.`);
    if (wasAgreed && state === "cancelled" && before.state !== state && !begunAt) say("is called off.");
  });
  record.on("entry", ({ action, rabbit, message }, before) => {
    if (action === "due" && !before && message) tell({ rabbit, text: message });
  });
};
