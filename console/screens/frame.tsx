import { Bot, GitFork, Inbox, LogOut, Plug, Settings } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { Form, Link, Outlet, useLoaderData, useLocation, useNavigation } from 'react-router';
import { temporalPath } from '../../proto/console.ts';
import { Refusal } from '../../proto/errors.ts';
import { getSession } from '../../proto/persons.ts';
import { load } from '../door/graft.server.ts';
import logo from '../logo.svg';
import { Button } from '../ui/button.tsx';
import { useLive } from '../ui/live.ts';
import type { Session } from './session.ts';
import { countWaiting } from './waiting.server.ts';

export const loader = load(async ({ graft, door }): Promise<Session> => {
  const [{ person, url }, waiting] = await Promise.all([graft.call(getSession, {}), countWaiting(graft)]);
  if (!person) throw new Refusal('unauthenticated', 'Sign in.');
  const namespace = person.admin && door.temporalNamespace;
  return { person, url, waiting, temporal: namespace ? `${temporalPath}/namespaces/${namespace}/workflows` : null };
});

/** Each screen of the sidebar, and the first segments of the addresses that belong to it. */
const screens = [
  { label: 'Agents', icon: Bot, paths: ['agents'] },
  { label: 'Pending actions', icon: Inbox, paths: ['actions', 'conflicts'] },
  { label: 'Connections', icon: Plug, paths: ['connections', 'tools', 'jobs'] },
  { label: 'Copies', icon: GitFork, paths: ['copies', 'syncs'] },
  { label: 'Settings', icon: Settings, paths: ['settings'] },
];

function Sidebar({ waiting, segment }: { waiting: number; segment: string }) {
  return (
    <nav
      aria-label="Main"
      className="flex bg-sunken max-md:fixed max-md:inset-x-0 max-md:bottom-0 max-md:z-20 max-md:border-t max-md:px-1 md:flex-1 md:flex-col md:gap-0.5"
    >
      {screens.map(({ label, icon: Icon, paths }) => (
        <Link
          key={label}
          to={`/${paths[0]}`}
          aria-current={paths.includes(segment) ? 'page' : undefined}
          className="relative flex items-center rounded-md font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-ink max-md:flex-auto max-md:flex-col max-md:gap-0.5 max-md:pt-2.5 max-md:pb-1.5 max-md:text-[11px] max-md:aria-[current]:text-good md:h-8 md:gap-2.5 md:px-2.5 md:hover:bg-hover md:aria-[current]:bg-line md:aria-[current]:text-ink"
        >
          <Icon className="size-5 md:size-4" />
          {label}
          {paths[0] === 'actions' && waiting > 0 && (
            <span className="min-w-5 rounded-full bg-solid px-1.5 text-center text-[11px]/5 font-semibold text-on-solid tabular-nums max-md:absolute max-md:top-1 max-md:left-1/2 max-md:ml-1 md:ml-auto">
              {waiting > 99 ? '99+' : waiting}
            </span>
          )}
        </Link>
      ))}
    </nav>
  );
}

export default function Frame() {
  const { person, waiting } = useLoaderData<typeof loader>();
  const { pathname } = useLocation();
  const loading = useNavigation().state === 'loading';
  useLive(3, (now) => now !== waiting);

  // When the link that was followed has left with its page, the keyboard starts again at the new one.
  const main = useRef<HTMLElement>(null);
  const shown = useRef(pathname);
  useEffect(() => {
    if (shown.current !== pathname && document.activeElement === document.body) {
      main.current?.focus({ preventScroll: true });
    }
    shown.current = pathname;
  }, [pathname]);

  return (
    <>
      <div
        className={`fixed top-0 left-0 z-30 h-0.5 bg-good ${loading ? 'w-4/5 transition-[width] delay-200 duration-2000' : 'w-0'}`}
      />
      <header className="flex gap-4 bg-sunken max-md:h-12 max-md:items-center max-md:border-b max-md:pr-2 max-md:pl-4 md:fixed md:inset-y-0 md:w-56 md:flex-col md:border-r md:p-3">
        <a href="#main" className="card fixed top-2 left-2 z-40 px-3 py-2 not-focus:sr-only">
          Skip to content
        </a>
        <Link to="/agents" className="flex w-fit items-center gap-2 rounded text-[15px] font-semibold md:m-1.5">
          <img src={logo} alt="" className="size-6" />
          Graft
        </Link>
        <Sidebar waiting={waiting} segment={pathname.split('/')[1] ?? ''} />
        <div className="flex min-w-0 items-center gap-1 max-md:ml-auto md:border-t md:pt-3 md:pl-2">
          <div className="min-w-0 flex-1">
            <p className="truncate font-medium">{person.name}</p>
            <p className="truncate text-xs text-muted max-md:hidden">{person.email}</p>
          </div>
          <Form method="post" action="/sign-out" reloadDocument>
            <input type="hidden" name="intent" value="signOut" />
            <Button type="submit" tone="quiet" icon={LogOut} aria-label="Sign out" title="Sign out" />
          </Form>
        </div>
      </header>
      <main ref={main} id="main" tabIndex={-1} className="px-4 pt-6 pb-28 outline-none md:ml-56 md:px-10 md:py-10">
        <Outlet />
      </main>
    </>
  );
}
