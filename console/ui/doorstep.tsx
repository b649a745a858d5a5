import type { ReactNode } from 'react';
import logo from '../logo.svg';
import { Title } from './page.tsx';

interface DoorstepProps {
  title: string;
  lead?: ReactNode;
  footer?: ReactNode;
  children: ReactNode;
}

/** A page outside the frame: one card in the middle of the window. */
export function Doorstep({ title, lead, footer, children }: DoorstepProps) {
  return (
    <main className="mx-auto grid min-h-dvh max-w-md grid-cols-1 content-center gap-6 px-4 pt-8 pb-24">
      <Title>{title}</Title>
      <header className="grid justify-items-center gap-1 text-center">
        <img src={logo} alt="" className="mb-4 size-11" />
        <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
        {lead && <p className="text-balance text-muted">{lead}</p>}
      </header>
      <div className="card rounded-xl p-6 shadow-xs">{children}</div>
      {footer && <div className="grid gap-2 text-center text-balance text-muted">{footer}</div>}
    </main>
  );
}
