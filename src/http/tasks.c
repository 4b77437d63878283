#include "http/tasks.h"

#include "support/sync.h"

struct Tasks {
    void (*run)(void *item);
    pthread_mutex_t lock;
    pthread_cond_t has_items;
    GQueue items;
    pthread_t *threads;
    unsigned started, idle, most_threads;
    bool is_finishing;
};

static void *next_item(Tasks *tasks)
{
    LOCK(&tasks->lock);
    tasks->idle++;
    while (!tasks->items.length && !tasks->is_finishing)
        pthread_cond_wait(&tasks->has_items, &tasks->lock);
    tasks->idle--;
    return g_queue_pop_head(&tasks->items);
}

static void *run_items(void *argument)
{
    Tasks *tasks = argument;
    for (void *item; (item = next_item(tasks));)
        tasks->run(item);
    return NULL;
}

Tasks *tasks_new(void (*run)(void *item), unsigned most_threads)
{
    Tasks *tasks = g_new(Tasks, 1);
    *tasks = (Tasks){.run = run, .threads = g_new(pthread_t, most_threads), .most_threads = most_threads};
    pthread_mutex_init(&tasks->lock, NULL);
    pthread_cond_init(&tasks->has_items, NULL);
    return tasks;
}

bool tasks_add(Tasks *tasks, void *item)
{
    LOCK(&tasks->lock);
    if (tasks->is_finishing)
        return false;
    g_queue_push_tail(&tasks->items, item);
    if (tasks->items.length > tasks->idle && tasks->started < tasks->most_threads)
        tasks->threads[tasks->started++] = thread_start("request", run_items, tasks);
    pthread_cond_signal(&tasks->has_items);
    return true;
}

void tasks_finish(Tasks *tasks)
{
    {
        LOCK(&tasks->lock);
        tasks->is_finishing = true;
        pthread_cond_broadcast(&tasks->has_items);
    }
    for (unsigned i = 0; i < tasks->started; i++)
        pthread_join(tasks->threads[i], NULL);
}

void tasks_free(Tasks *tasks)
{
    g_free(tasks->threads);
    g_free(tasks);
}
