import { ChevronLeft, ChevronRight, Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Form, useSearchParams, useSubmit } from 'react-router';
import { limits } from '../../proto/limits.ts';
import { Button, ButtonLink } from './button.tsx';
import { Nothing } from './page.tsx';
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

export function Table<Row extends object>(props: TableProps<Row>) {
  const { label, rows, columns, wrap, actions, empty, fold = Infinity, total, pageKey } = props;
  const [unfolded, setUnfolded] = useState(false);
  const shown = unfolded ? rows : rows.slice(0, fold);
  if (rows.length === 0 && !total) return <Nothing>{empty}</Nothing>;
  return (
    <div className="grid grid-cols-1 gap-3">
      <div className="card">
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
              <tr key={'id' in row ? String(row.id) : at}>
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
          <Button tone="quiet" className="w-full rounded-t-none border-t py-2" onClick={() => setUnfolded(true)}>
            Show {number(rows.length - shown.length)} more
          </Button>
        )}
      </div>
      {total !== undefined && shown.length === rows.length && <Pages label={label} total={total} pageKey={pageKey} />}
    </div>
  );
}

export function Pages({ label, total, pageKey = 'page' }: { label: string; total: number; pageKey?: string }) {
  const [query] = useSearchParams();
  const { pageSize } = limits.request;
  const page = Number(query.get(pageKey)) || 1;
  const last = Math.ceil(total / pageSize);
  if (last <= 1 && page === 1) return null;
  const step = (to: number, text: string, icon: typeof ChevronLeft) => (
    <ButtonLink
      small
      icon={icon}
      preventScrollReset={pageKey !== 'page'}
      to={`?${new URLSearchParams({ ...Object.fromEntries(query), [pageKey]: String(to) })}`}
      className={to > page ? 'flex-row-reverse' : ''}
    >
      {text}
    </ButtonLink>
  );
  return (
    <nav aria-label={`Pages of ${label}`} className="flex items-center gap-2">
      <p className="mr-auto text-xs text-muted tabular-nums">
        Page {number(page)} of {number(last)} · {number(total)} in all
      </p>
      {page > 1 && step(Math.max(1, Math.min(page - 1, last)), 'Previous', ChevronLeft)}
      {page < last && step(page + 1, 'Next', ChevronRight)}
    </nav>
  );
}

/** One page of a list that Graft returns whole. */
export function pageIn<Row>(rows: Row[], page: string | undefined) {
  const start = ((Number(page) || 1) - 1) * limits.request.pageSize;
  return { items: rows.slice(start, start + limits.request.pageSize), total: rows.length };
}

const scannableRows = 10;

/** Keeps `?query=` in step with what is typed. A list short enough to scan gets no box. */
export function SearchBox({
  label,
  among = Infinity,
  placeholder = label,
}: {
  label: string;
  among?: number;
  placeholder?: string;
}) {
  const [query] = useSearchParams();
  const submit = useSubmit();
  if (among <= scannableRows && !query.has('query')) return null;
  const options = { replace: true, preventScrollReset: true };
  return (
    <Form {...options} onChange={(event) => submit(event.currentTarget, options)} className="relative">
      <Search className="pointer-events-none absolute inset-y-0 left-2.5 my-auto size-4 text-muted" />
      <input
        type="search"
        name="query"
        aria-label={label}
        placeholder={placeholder}
        defaultValue={query.get('query') ?? ''}
        maxLength={100}
        autoComplete="off"
        className="control pl-8"
      />
    </Form>
  );
}
