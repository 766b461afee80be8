"use server";
// The server actions through which pages make changes. Anyone can post anything to a server action, so each one only
// calls the matching API endpoint, which checks the sign-in, the rights and the input as it does for the JSON route.
import { headers } from "next/headers";
import type { Approval } from "@/lib/maintenance/requests/approvals";
import type { Undraining } from "@/lib/maintenance/computes/undrain";
import type { Confirmation } from "@/lib/maintenance/requests/confirm";
import type { StepAnswer } from "@/lib/maintenance/requests/interventions";
import type { WorkReport } from "@/lib/maintenance/rolls/work";
import type { Ask } from "@/lib/maintenance/planning/ask";
import type { Acknowledgement } from "@/lib/maintenance/problems/acts";
import { runtime } from "@/lib/server/start-up/current";

export async function previewPlan(ask: Ask) {
  return runtime().call("preview", await headers(), ask);
}

export async function confirmPlan(confirmation: Confirmation) {
  return runtime().call("confirm", await headers(), confirmation);
}

export async function cancelOperation(steps: { id: string; targets?: string }) {
  return runtime().call("cancel", await headers(), steps);
}

export async function answerOperation(answer: StepAnswer & { id: string }) {
  return runtime().call("answer", await headers(), answer);
}

export async function pauseOperation(operation: { id: string }) {
  return runtime().call("pause", await headers(), operation);
}

export async function resumeOperation(operation: { id: string }) {
  return runtime().call("resume", await headers(), operation);
}

export async function reportWork(report: WorkReport & { id: string }) {
  return runtime().call("work", await headers(), report);
}

export async function leaveOutOfRoll(steps: { id: string; targets: string }) {
  return runtime().call("leaveOut", await headers(), steps);
}

export async function undrainComputes(undraining: Undraining) {
  return runtime().call("undrainComputes", await headers(), undraining);
}

export async function approveOperation(approval: Approval & { id: string }) {
  return runtime().call("approve", await headers(), approval);
}

export async function rejectOperation(refusal: { id: string; reason: string }) {
  return runtime().call("reject", await headers(), refusal);
}

export async function pauseRules(paused: boolean) {
  return runtime().call(paused ? "pauseRules" : "resumeRules", await headers());
}

export async function acknowledge(given: Acknowledgement & { id: string }) {
  return runtime().call("ack", await headers(), given);
}

export async function unacknowledge(problem: { id: string }) {
  return runtime().call("unack", await headers(), problem);
}

export async function addNote(note: { id: string; text: string }) {
  return runtime().call("note", await headers(), note);
}

export async function closeProblem(closing: { id: string; text: string }) {
  return runtime().call("close", await headers(), closing);
}

export async function reportProblem(report: { name: string; text: string }) {
  return runtime().call("reportProblem", await headers(), report);
}
