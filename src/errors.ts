/** Bad input or set-up. The message names the place, the cause and the remedy, and is shown with no stack trace. */
export class InputError extends Error {
  override readonly name = "InputError";
}
