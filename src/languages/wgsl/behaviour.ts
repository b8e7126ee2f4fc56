/** The ways in which a statement may end, as a set of these bits. */
export type Behaviour = number;
export const NEXT = 1;
export const RETURN = 2;
export const BREAK = 4;
export const CONTINUE = 8;

/** What follows a statement that never goes on adds nothing. */
export function sequence(first: Behaviour, second: Behaviour): Behaviour {
  return first & NEXT ? (first & ~NEXT) | second : first;
}
