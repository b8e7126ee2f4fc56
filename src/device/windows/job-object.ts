import { windowsFunction } from "./api.js";

const kernel32 = (signature: string) => windowsFunction("kernel32.dll", signature);
const createJob = kernel32("void *CreateJobObjectW(void *, void *)");
const setJobInformation = kernel32("int SetInformationJobObject(void *, int, void *, uint32_t)");
const assignToJob = kernel32("int AssignProcessToJobObject(void *, void *)");
const openProcess = kernel32("void *OpenProcess(uint32_t, int, uint32_t)");
const closeHandle = kernel32("int CloseHandle(void *)");

/** JOBOBJECT_EXTENDED_LIMIT_INFORMATION in a 64-bit process. */
const LIMITS = { informationClass: 9, bytes: 144, flagsOffset: 16 };
const KILL_ON_JOB_CLOSE = 0x2000;
const DIE_ON_UNHANDLED_EXCEPTION = 0x400;
const PROCESS_SET_QUOTA_AND_TERMINATE = 0x101;

/** Holds a process and all that it starts. Windows ends them when the job is closed, or when this process ends. */
export class JobObject {
  readonly #handle = createJob(null, null);

  constructor() {
    const limits = Buffer.alloc(LIMITS.bytes);
    // The second flag keeps a crash from opening a dialog.
    limits.writeUInt32LE(KILL_ON_JOB_CLOSE | DIE_ON_UNHANDLED_EXCEPTION, LIMITS.flagsOffset);
    setJobInformation(this.#handle, LIMITS.informationClass, limits, limits.length);
  }

  add(pid: number): void {
    const handle = openProcess(PROCESS_SET_QUOTA_AND_TERMINATE, 0, pid);
    assignToJob(this.#handle, handle);
    closeHandle(handle);
  }

  close(): void {
    closeHandle(this.#handle);
  }
}
