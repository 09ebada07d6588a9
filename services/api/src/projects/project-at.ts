import { type Caller, type Catalog, Problem, type Project, type Stamped } from '#libs/contracts';
import { projectFor } from '#libs/platform';

/** The project in a route's path. Unknown there, it is a 404, and for a project key any other one is a 403. */
export function projectAt(catalog: Catalog, caller: Caller, id: string): Stamped<Project> {
  try {
    return catalog.projects.get(projectFor(catalog, caller, id || ' ')!)!;
  } catch (error) {
    throw error instanceof Problem && error.status === 400 ? new Problem(404, error.message) : error;
  }
}
