from django.urls import path

from symopt.web.student import answering, views

app_name = "student"
urlpatterns = [
    path("", views.home, name="home"),
    path("<slug:slug>/", views.sheet, name="sheet"),
    path("open/<slug:key>", views.open_practice, name="open"),
    path("<slug:slug>/<str:part>/preview", answering.preview, name="preview"),
    path("<slug:slug>/<str:part>/answer", answering.answer, name="answer"),
    path("<slug:slug>/<str:exercise>/marks", answering.marks, name="marks"),
    path("<slug:slug>/<str:part>/hint", views.hint, name="hint"),
    path("<slug:slug>/<str:part>/solution", views.solution, name="solution"),
    path("<slug:slug>/<str:exercise>/fresh", views.fresh, name="fresh"),
]
