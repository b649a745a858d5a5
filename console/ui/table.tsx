import { type MouseEvent, type ReactNode, useState } from 'react';
import { Button } from './button.tsx';
import { Nothing } from './page.tsx';
import { Pages } from './paging.tsx';
import { number } from './words.ts';

interface TableProps<Row> {
  label: string;
  rows: Row[];
  /** Each column's cell, by its heading. Those after the first stay on one line unless `wrap` names them. */
  columns: Record<string, (row: Row) => ReactNode>;
  wrap?: string[];
  /** The buttons at the end of a row. */
  actions?: (row: Row) => ReactNode;
  /** Stands in for a table with no rows. */
  empty?: ReactNode;
  /** Shows this many rows until the person asks for the rest. */
  fold?: number;
  /** For rows that are one page of many: their count, and the query parameter that holds the page. */
  total?: number;
  pageKey?: string;
}

/** A click on a row's blank part follows the link in its first cell. The keyboard has the link itself. */
function followRow({ target, currentTarget, metaKey, ctrlKey, shiftKey }: MouseEvent) {
  const taken = (target as Element).closest('a, button, form, dialog') || getSelection()?.toString();
  if (taken || metaKey || ctrlKey || shiftKey) return;
  currentTarget.querySelector<HTMLElement>('td:first-child .row-link')?.click();
}

export function Table<Row extends object>(props: TableProps<Row>) {
  const { label, rows, columns, wrap, actions, empty, fold = Infinity, total, pageKey } = props;
  const [unfolded, setUnfolded] = useState(false);
  const shown = unfolded ? rows : rows.slice(0, fold);
  if (rows.length === 0 && !total) return <Nothing>{empty}</Nothing>;
  return (
    <div className="grid grid-cols-1 gap-3">
      <div className="card overflow-clip">
        <table className="rows" aria-label={label}>
          <thead>
            <tr>
              {Object.keys(columns).map((heading) => (
                <th key={heading}>{heading}</th>
              ))}
              {actions && (
                <th>
                  <span className="sr-only">Actions</span>
                </th>
              )}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, at) => (
              <tr key={'id' in row ? String(row.id) : at} onClick={followRow}>
                {Object.entries(columns).map(([heading, cell], column) => (
                  <td
                    key={heading}
                    data-label={heading}
                    className={column && !wrap?.includes(heading) ? 'md:whitespace-nowrap' : 'md:min-w-32'}
                  >
                    {cell(row)}
                  </td>
                ))}
                {actions && (
                  <td className="ml-auto md:w-0">
                    <div className="flex items-start justify-end gap-1.5">{actions(row)}</div>
                  </td>
                )}
              </tr>
            ))}
          </tbody>
        </table>
        {shown.length < rows.length && (
          <Button
            tone="quiet"
            className="w-full rounded-t-none border-t py-2 -outline-offset-2!"
            onClick={() => setUnfolded(true)}
          >
            Show {number(rows.length - shown.length)} more
          </Button>
        )}
      </div>
      {total !== undefined && shown.length === rows.length && <Pages label={label} total={total} pageKey={pageKey} />}
    </div>
  );
}
