import { expect, test } from "vitest";
import { healthOf } from "./pod-health";

const metadata = { name: "x", uid: "1", resourceVersion: "1", creationTimestamp: "" };
const ended = (reason: string, exitCode: number, minute: number) => ({
  terminated: { reason, exitCode, finishedAt: `2026-03-02T12:0${minute}:00Z` },
});

test("a pod that has not started has no restart, exit or wait", () => {
  const spec = {
    containers: [
      { name: "a", image: "nnf-dm:0.1.9" },
      { name: "b", image: "nnf-dm:0.1.9" },
    ],
  };
  expect(healthOf({ metadata, spec })).toMatchObject({
    restarts: 0,
    lastExit: null,
    waiting: null,
    images: ["nnf-dm:0.1.9"],
  });
});

test("restarts add up over the containers, and the last exit is the latest of them", () => {
  const containerStatuses = [
    { name: "a", restartCount: 1, lastState: ended("Error", 1, 1) },
    {
      name: "b",
      restartCount: 6,
      lastState: ended("OOMKilled", 137, 5),
      state: { waiting: { reason: "CrashLoopBackOff" } },
    },
  ];
  expect(healthOf({ metadata, status: { containerStatuses } })).toMatchObject({
    restarts: 7,
    lastExit: "OOMKilled",
    lastExitCode: 137,
    lastExitAt: "2026-03-02T12:05:00Z",
    waiting: "CrashLoopBackOff",
  });
});

test("an init container that finished is no exit, and one that waits gives the pod's reason", () => {
  const status = {
    initContainerStatuses: [
      { name: "done", state: ended("Completed", 0, 1) },
      { name: "next", state: { waiting: { reason: "ImagePullBackOff", message: "no such image" } } },
    ],
    containerStatuses: [{ name: "a", state: { waiting: { reason: "PodInitializing" } } }],
  };
  expect(healthOf({ metadata, status })).toMatchObject({
    lastExit: null,
    waiting: "ImagePullBackOff",
    waitingMessage: "no such image",
  });
});

test("a pod that the kubelet evicted says so", () => {
  const status = {
    phase: "Failed",
    reason: "Evicted",
    containerStatuses: [{ name: "a", state: ended("Error", 137, 1) }],
  };
  expect(healthOf({ metadata, status }).lastExit).toBe("Evicted");
});

test("the container whose log opens first is one in trouble, or else the one that does the work", () => {
  const spec = { containers: [{ name: "worker" }, { name: "manager" }] };
  const first = (worker: object, manager: object = {}, annotations = {}) => {
    const containerStatuses = [
      { name: "worker", state: worker },
      { name: "manager", state: manager },
    ];
    return healthOf({ metadata: { ...metadata, annotations }, spec, status: { containerStatuses } }).containers[0];
  };
  const creating = { waiting: { reason: "ContainerCreating" } };
  expect(first({})).toBe("manager");
  expect(first(creating, creating)).toBe("manager");
  expect(first({ waiting: { reason: "CrashLoopBackOff" } })).toBe("worker");
  expect(first(ended("Error", 1, 1))).toBe("worker");
  expect(first({}, {}, { "kubectl.kubernetes.io/default-container": "worker" })).toBe("worker");
});
