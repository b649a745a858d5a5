import { Search } from 'lucide-react';
import { Form, useSearchParams, useSubmit } from 'react-router';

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
