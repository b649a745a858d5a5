import type { LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import { Link } from 'react-router';
import { useHydrated } from './hydrated.ts';

const tones = {
  primary: 'bg-solid text-on-solid shadow-xs hover:brightness-95',
  plain: 'border border-edge bg-surface shadow-xs hover:bg-hover',
  danger: 'border border-edge bg-surface text-bad shadow-xs hover:border-bad hover:bg-bad-soft',
  quiet: 'text-muted hover:bg-hover hover:text-ink',
};

export interface ButtonLook {
  tone?: keyof typeof tones;
  small?: boolean;
  icon?: LucideIcon;
}

const classOf = ({ tone = 'plain', small }: ButtonLook, extra = '') =>
  `inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md py-1 font-medium transition-colors aria-disabled:cursor-default aria-disabled:opacity-60 ${
    small ? 'min-h-7 px-2.5 text-xs whitespace-nowrap' : 'min-h-10 max-w-full px-3 md:min-h-8'
  } ${tones[tone]} ${extra}`;

export type ButtonProps = ButtonLook & ComponentProps<'button'>;

export function Button({ tone, small, icon: Icon, className, children, type = 'button', ...rest }: ButtonProps) {
  // A button that needs the page's script is off until then, so that no early click is lost.
  const early = !useHydrated() && type === 'button';
  return (
    <button type={type} disabled={early} className={classOf({ tone, small }, className)} {...rest}>
      {Icon && <Icon className="size-3.5 shrink-0" />}
      {children}
    </button>
  );
}

type LinkProps = ButtonLook & ComponentProps<typeof Link>;

export function ButtonLink({ tone, small, icon: Icon, className, children, ...rest }: LinkProps) {
  return (
    <Link className={classOf({ tone, small }, className)} {...rest}>
      {Icon && <Icon className="size-3.5 shrink-0" />}
      {children}
    </Link>
  );
}
