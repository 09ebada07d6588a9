import { Body, Controller, Delete, Get, Param, Post, Put } from '@nestjs/common';
import type { z } from 'zod';
import {
  type CredentialUsers,
  credentialUsersSchema,
  type GithubCredentialInput,
  type GithubCredentialList,
  githubCredentialListSchema,
  githubCredentialSchema,
  type Ok,
  okSchema,
} from '#libs/contracts';
import { Answers } from '#libs/platform';
import { GithubCredentials } from './github-credentials.js';

const updateSchema = githubCredentialSchema.partial({ name: true });

@Controller('api/integrations/github')
export class GithubCredentialsController {
  constructor(private readonly credentials: GithubCredentials) {}

  @Get()
  @Answers(githubCredentialListSchema, 'The stored GitHub credentials and who uses each, without their tokens')
  async list(): Promise<GithubCredentialList> {
    return { credentials: await this.credentials.list() };
  }

  @Post()
  @Answers(okSchema, 'Store a GitHub token', 201)
  async create(@Body({ schema: githubCredentialSchema }) input: GithubCredentialInput): Promise<Ok> {
    await this.credentials.create(input);
    return { ok: true };
  }

  @Put(':name')
  @Answers(okSchema, 'Rotate a GitHub token, for every source and server that names it')
  async update(
    @Param('name') name: string,
    @Body({ schema: updateSchema }) input: z.infer<typeof updateSchema>,
  ): Promise<Ok> {
    await this.credentials.update(name, input);
    return { ok: true };
  }

  @Delete(':name')
  @Answers(okSchema.extend(credentialUsersSchema.shape), 'Delete a GitHub credential, and list what still names it')
  async remove(@Param('name') name: string): Promise<Ok & CredentialUsers> {
    return { ok: true, ...(await this.credentials.remove(name)) };
  }
}
