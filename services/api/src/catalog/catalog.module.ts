import { Module } from '@nestjs/common';
import { DocumentsController } from './document/documents.controller.js';
import { Documents } from './document/documents.js';

@Module({ controllers: [DocumentsController], providers: [Documents] })
export class CatalogModule {}
