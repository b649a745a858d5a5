import type { ServerResponse } from 'node:http';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import { errorStatus, Refusal } from '../../proto/errors.ts';
import { asRefusal } from '../platform/faults.ts';
import { sendRefusal } from '../platform/json.ts';

/** Answers every error with a refusal, Nest's own too. */
@Catch()
export class RefusalFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    const malformed = error instanceof URIError || (error instanceof HttpException && error.getStatus() < 500);
    const code = error instanceof HttpException && error.getStatus() === 404 ? 'not_found' : 'invalid_input';
    const refusal = malformed ? new Refusal(code, `${error.message}. Check the address.`) : asRefusal(error);
    const response = host.switchToHttp().getResponse<ServerResponse>();
    if (errorStatus[refusal.code] === 401) response.setHeader('www-authenticate', 'Bearer');
    sendRefusal(response, refusal);
  }
}
