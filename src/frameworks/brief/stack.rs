//! The frameworks, databases and tools that the manifests depend on.

use std::collections::BTreeSet;

use crate::frameworks::Signs;
use crate::frameworks::manifests::holds;

/// Each with the dependencies that prove it: servers, data, databases, front ends, jobs.
const KNOWN: &[(&str, &str)] = &[
    ("Rails", "rails"),
    ("Laravel", "laravel/framework"),
    ("Symfony", "symfony/framework-bundle"),
    ("Django", "django"),
    ("Django REST framework", "djangorestframework"),
    ("FastAPI", "fastapi"),
    ("Flask", "flask"),
    ("Spring Boot", "org.springframework.boot"),
    ("ASP.NET Core", "Microsoft.NET.Sdk.Web"),
    ("NestJS", "@nestjs/core"),
    ("Next.js", "next"),
    ("Nuxt", "nuxt"),
    ("SvelteKit", "@sveltejs/kit"),
    ("Express", "express"),
    ("Fastify", "fastify"),
    ("Hono", "hono"),
    ("tRPC", "@trpc/server"),
    ("Echo", "github.com/labstack/echo"),
    ("Gin", "github.com/gin-gonic/gin"),
    ("chi", "github.com/go-chi/chi"),
    ("Fiber", "github.com/gofiber/fiber"),
    ("gorilla/mux", "github.com/gorilla/mux"),
    ("axum", "axum"),
    ("actix-web", "actix-web"),
    ("Rocket", "rocket"),
    ("gRPC", "google.golang.org/grpc grpcio tonic @grpc/grpc-js io.grpc"),
    ("Connect RPC", "connectrpc.com/connect @connectrpc/connect"),
    ("GraphQL", "graphql graphene strawberry-graphql async-graphql"),
    ("SQLModel", "sqlmodel"),
    ("SQLAlchemy", "sqlalchemy flask-sqlalchemy"),
    ("Alembic", "alembic"),
    ("JPA", "spring-boot-starter-data-jpa"),
    ("EF Core", "Microsoft.EntityFrameworkCore"),
    ("Doctrine", "doctrine/orm"),
    ("Prisma", "prisma @prisma/client"),
    ("TypeORM", "typeorm"),
    ("Drizzle", "drizzle-orm"),
    ("Sequelize", "sequelize"),
    ("Mongoose", "mongoose"),
    ("GORM", "gorm.io/gorm"),
    ("Diesel", "diesel"),
    ("SQLx", "sqlx"),
    (
        "PostgreSQL",
        "pg postgres postgresql psycopg psycopg2 psycopg2-binary asyncpg github.com/lib/pq \
         github.com/jackc/pgx Npgsql org.postgresql",
    ),
    (
        "MySQL",
        "mysql2 mysqlclient pymysql mysql-connector-j github.com/go-sql-driver/mysql ext-pdo_mysql",
    ),
    (
        "SQLite",
        "sqlite3 better-sqlite3 rusqlite modernc.org/sqlite github.com/mattn/go-sqlite3 \
         Microsoft.EntityFrameworkCore.Sqlite",
    ),
    ("SQL Server", "Microsoft.EntityFrameworkCore.SqlServer"),
    ("H2", "com.h2database"),
    ("MongoDB", "mongodb pymongo"),
    ("Redis", "redis ioredis predis/predis github.com/redis/go-redis"),
    ("React", "react"),
    ("Vue", "vue"),
    ("Svelte", "svelte"),
    ("Angular", "@angular/core"),
    ("Blazor", "Microsoft.AspNetCore.Components.WebAssembly"),
    ("Lit", "lit"),
    ("Turbo", "@hotwired/turbo turbo-rails"),
    ("Thymeleaf", "spring-boot-starter-thymeleaf"),
    ("Twig", "twig/twig symfony/twig-bundle"),
    ("Livewire", "livewire/livewire"),
    ("Tailwind", "tailwindcss"),
    ("Sidekiq", "sidekiq"),
    ("Solid Queue", "solid_queue"),
    ("Celery", "celery"),
    ("Huey", "huey"),
    ("BullMQ", "bullmq"),
    ("Tokio", "tokio"),
];

/// These count even where only development needs them.
const TOOLS: &[(&str, &str)] = &[
    ("RSpec", "rspec rspec-rails"),
    ("PHPUnit", "phpunit/phpunit"),
    ("Pest", "pestphp/pest"),
    ("pytest", "pytest"),
    ("Vitest", "vitest"),
    ("Jest", "jest"),
    ("Playwright", "@playwright/test"),
    ("xUnit", "xunit"),
    ("Vite", "vite"),
    ("webpack", "webpack"),
    ("esbuild", "esbuild"),
];

/// Web frameworks whose routes are not read, which `routes` must own up to.
const UNREAD_ROUTERS: &[(&str, &str)] = &[
    ("Sinatra", "sinatra"),
    ("Grape", "grape"),
    ("Hanami", "hanami"),
    ("Slim", "slim/slim"),
    ("CakePHP", "cakephp/cakephp"),
    ("Yii", "yiisoft/yii2"),
    ("CodeIgniter", "codeigniter4/framework"),
    ("Tornado", "tornado"),
    ("aiohttp's server", "aiohttp-jinja2"),
    ("Pyramid", "pyramid"),
    ("Falcon", "falcon"),
    ("Litestar", "litestar"),
    ("Django Ninja", "django-ninja"),
    ("JAX-RS", "jakarta.ws.rs javax.ws.rs io.quarkus io.dropwizard"),
    ("Micronaut", "io.micronaut"),
    ("Javalin", "io.javalin"),
    ("Vert.x", "io.vertx"),
    ("hapi", "@hapi/hapi"),
    ("AdonisJS", "@adonisjs/core"),
    ("Remix", "@remix-run/node"),
    ("Astro", "astro"),
    ("Beego", "github.com/beego/beego"),
    ("warp", "warp"),
    ("poem", "poem"),
    ("FastEndpoints", "FastEndpoints"),
];

fn present(dependencies: &BTreeSet<String>, table: &[(&str, &str)]) -> Vec<String> {
    let is_present = |names: &str| names.split(' ').any(|name| holds(dependencies, name));
    table.iter().filter(|it| is_present(it.1)).map(|it| it.0.to_owned()).collect()
}

pub fn stack(signs: &Signs) -> Vec<String> {
    [unread_routers(signs), present(&signs.shipped, KNOWN), present(&signs.dependencies, TOOLS)]
        .concat()
}

pub fn unread_routers(signs: &Signs) -> Vec<String> {
    present(&signs.shipped, UNREAD_ROUTERS)
}
