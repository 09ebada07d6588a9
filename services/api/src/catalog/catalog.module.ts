import { Module } from '@nestjs/common';
import { AgentEntriesController } from './agents/agent-entries.controller.js';
import { AgentEntries } from './agents/agent-entries.js';
import { AgentViews } from './agents/agent-views.js';
import { GithubCredentialsController } from './credentials/github-credentials.controller.js';
import { GithubCredentials } from './credentials/github-credentials.js';
import { DescriptionsController } from './describe/descriptions.controller.js';
import { Descriptions } from './describe/descriptions.js';
import { DocumentsController } from './document/documents.controller.js';
import { Documents } from './document/documents.js';
import { Warnings } from './document/warnings.js';
import { Editor } from './editing/editor.js';
import { Leftovers } from './editing/leftovers.js';
import { McpServerEntriesController } from './mcp-servers/mcp-server-entries.controller.js';
import { SourceEntriesController } from './sources/source-entries.controller.js';
import { SourceEntries } from './sources/source-entries.js';
import { TriggerEntriesController } from './triggers/trigger-entries.controller.js';

@Module({
  controllers: [
    DocumentsController,
    DescriptionsController,
    SourceEntriesController,
    TriggerEntriesController,
    AgentEntriesController,
    McpServerEntriesController,
    GithubCredentialsController,
  ],
  providers: [
    Documents,
    Warnings,
    Descriptions,
    Editor,
    Leftovers,
    SourceEntries,
    AgentEntries,
    AgentViews,
    GithubCredentials,
  ],
  exports: [Editor, Leftovers],
})
export class CatalogModule {}
