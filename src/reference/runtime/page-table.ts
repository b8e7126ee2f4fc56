export const PAGE_BITS = 12;
export const PAGE_BYTES = 1 << PAGE_BITS;
const TABLE_BITS = 8;
const IN_TABLE = (1 << TABLE_BITS) - 1;

type Placed<Page> = { readonly page: Page; readonly offset: number };

/** What is kept for each page of a block. It has two levels, since a part of a launch uses few of a large buffer's pages. */
export class PageTable<Page> {
  private readonly tables: ((Page | undefined)[] | undefined)[];
  private readonly added: Placed<Page>[] = [];

  constructor(private readonly size: number) {
    this.tables = new Array((size >>> (PAGE_BITS + TABLE_BITS)) + 1).fill(undefined);
  }

  /** The page that holds this byte. */
  at(offset: number): Page | undefined {
    return this.tables[offset >>> (PAGE_BITS + TABLE_BITS)]?.[(offset >>> PAGE_BITS) & IN_TABLE];
  }

  /** For a page that it does not have yet. */
  add(offset: number, page: Page): Page {
    const number = offset >>> (PAGE_BITS + TABLE_BITS);
    this.tables[number] ??= new Array(Math.min(IN_TABLE, this.size >>> PAGE_BITS) + 1).fill(undefined);
    this.tables[number][(offset >>> PAGE_BITS) & IN_TABLE] = page;
    this.added.push({ page, offset: offset - (offset % PAGE_BYTES) });
    return page;
  }

  /** In ascending order. */
  all(): readonly Placed<Page>[] {
    return this.added.sort((a, b) => a.offset - b.offset);
  }
}
