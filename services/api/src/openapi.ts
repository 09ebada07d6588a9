import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { VERSION } from '#libs/platform';

export function serveOpenApi(app: NestFastifyApplication): void {
  const base = new DocumentBuilder().setTitle('Firstlook').setVersion(VERSION).addBearerAuth();
  let document: OpenAPIObject | undefined;
  // Built on first use, which keeps it out of start-up.
  const build = (): OpenAPIObject => SwaggerModule.createDocument(app, base.addSecurityRequirements('bearer').build());
  app
    .getHttpAdapter()
    .getInstance()
    .get('/api/openapi.json', () => (document ??= build()));
}
