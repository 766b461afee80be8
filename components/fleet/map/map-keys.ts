import type { KeyboardEvent } from "react";

/** The nearest button on the next line up or down. */
function nextLine(from: HTMLElement, candidates: HTMLElement[], direction: 1 | -1): HTMLElement | undefined {
  const { x, y } = from.getBoundingClientRect();
  // A button within 4 px of the same height is on the same line. Sideways distance counts triple, to keep to the
  // column.
  const beyond = candidates
    .map((button) => ({ button, box: button.getBoundingClientRect() }))
    .filter(({ box }) => (box.y - y) * direction > 4)
    .map(({ button, box }) => ({ button, distance: Math.abs(box.y - y) + 3 * Math.abs(box.x - x) }));
  return beyond.sort((a, b) => a.distance - b.distance)[0]?.button;
}

/** The map is one stop for Tab. Arrows, Home and End move within it. */
export function moveInMap(event: KeyboardEvent<HTMLElement>): void {
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  const at = buttons.findIndex((button) => button === event.target);
  const from = buttons[at] ?? event.currentTarget;
  // Measuring all of a large fleet's buttons would be slow.
  const nearby = () => buttons.slice(Math.max(0, at - 200), at + 200);
  const moves: Record<string, (() => HTMLElement | undefined) | undefined> = {
    ArrowRight: () => buttons[at + 1],
    ArrowLeft: () => buttons[at - 1],
    ArrowDown: () => (at === -1 ? buttons[0] : nextLine(from, nearby(), 1)),
    ArrowUp: () => nextLine(from, nearby(), -1),
    Home: () => buttons[0],
    End: () => buttons.at(-1),
  };
  const move = moves[event.key];
  if (!move) return;
  event.preventDefault();
  move()?.focus();
}
