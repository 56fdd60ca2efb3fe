/* One lock for the small tables that all the threads of a process share. Hold it briefly, and take
 * no other while you do. A forked child always finds it free. */
#pragma once

void process_lock(void);
void process_unlock(void);
