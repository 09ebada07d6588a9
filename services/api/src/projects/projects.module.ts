import { Module } from '@nestjs/common';
import { CatalogModule } from '../catalog/catalog.module.js';
import { ProjectsController } from './projects.controller.js';
import { Projects } from './projects.js';
import { SkillsController } from './skills.controller.js';
import { Skills } from './skills.js';
import { Timeline } from './timeline.js';

@Module({
  imports: [CatalogModule],
  controllers: [ProjectsController, SkillsController],
  providers: [Projects, Skills, Timeline],
})
export class ProjectsModule {}
