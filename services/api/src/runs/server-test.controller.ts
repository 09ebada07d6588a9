import { Controller, Param, Post } from '@nestjs/common';
import { type McpServerTest, mcpServerTestSchema } from '#libs/contracts';
import { Answers } from '#libs/platform';
import { ServerTest } from './server-test.js';

@Controller('api/mcp-servers')
export class ServerTestController {
  constructor(private readonly serverTest: ServerTest) {}

  @Post(':name/test')
  @Answers(mcpServerTestSchema, 'Connect to an MCP server and list its tools')
  test(@Param('name') name: string): Promise<McpServerTest> {
    return this.serverTest.run(name);
  }
}
