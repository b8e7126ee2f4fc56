export const PAGE_BITS = 12;
export const PAGE_BYTES = 1 << PAGE_BITS;
const TABLE_BITS = 8;
const IN_TABLE = (1 << TABLE_BITS) - 1;

/** What is kept for each page of a block. It has two levels, since a part of a launch uses few of a large buffer's pages. */
export class PageTable<Page> {
  private readonly tables: ((Page | undefined)[] | undefined)[];

  constructor(private readonly size: number) {
    this.tables = new Array((size >>> (PAGE_BITS + TABLE_BITS)) + 1).fill(undefined);
  }

  /** The page that holds this byte. */
  at(offset: number): Page | undefined {
    return this.tables[offset >>> (PAGE_BITS + TABLE_BITS)]?.[(offset >>> PAGE_BITS) & IN_TABLE];
  }

  add(offset: number, page: Page): Page {
    const number = offset >>> (PAGE_BITS + TABLE_BITS);
    this.tables[number] ??= new Array(Math.min(IN_TABLE, this.size >>> PAGE_BITS) + 1).fill(undefined);
    this.tables[number][(offset >>> PAGE_BITS) & IN_TABLE] = page;
    return page;
  }

  /** In ascending order. */
  all(): { readonly page: Page; readonly offset: number }[] {
    const all: { page: Page; offset: number }[] = [];
    this.tables.forEach((table, number) => {
      table?.forEach((page, index) => {
        if (page) all.push({ page, offset: ((number << TABLE_BITS) + index) * PAGE_BYTES });
      });
    });
    return all;
  }
}
