"use server";
// Anyone can post anything to a server action, so each goes through the same checks as its JSON route.
import { headers } from "next/headers";
import type { Confirmation } from "@/lib/engine/confirm";
import type { Answer } from "@/lib/engine/interventions";
import type { Ask } from "@/lib/engine/planner";
import { runtime } from "@/lib/server/current";

export async function previewPlan(ask: Ask) {
  return runtime().call("preview", await headers(), ask);
}

export async function confirmPlan(confirmation: Confirmation) {
  return runtime().call("confirm", await headers(), confirmation);
}

export async function cancelOperation(steps: { id: string; targets?: string }) {
  return runtime().call("cancel", await headers(), steps);
}

export async function answerOperation(answer: Answer & { id: string }) {
  return runtime().call("answer", await headers(), answer);
}

export async function pauseRules(paused: boolean) {
  return runtime().call(paused ? "pauseRules" : "resumeRules", await headers());
}
