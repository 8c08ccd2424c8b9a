from django.urls import path

from symopt.web.marker import release, review, scripts, uploads, views

app_name = "marker"
urlpatterns = [
    path("", views.home, name="home"),
    path("<slug:slug>/", views.overview, name="sheet"),
    path("<slug:slug>/parts/<str:part>", views.part, name="part"),
    path("<slug:slug>/review", review.review, name="review"),
    path("<slug:slug>/zeros", review.zeros, name="zeros"),
    path("<slug:slug>/decided", review.decided, name="decided"),
    path("<slug:slug>/card", review.card, name="card"),
    path("<slug:slug>/settle", review.settle, name="settle"),
    path("<slug:slug>/students/", views.students, name="students"),
    path("<slug:slug>/students/<int:person>", scripts.script, name="script"),
    path("<slug:slug>/students/<int:person>/<str:part>", scripts.override, name="override"),
    path("<slug:slug>/history", scripts.history, name="history"),
    path("<slug:slug>/release", release.release, name="release"),
    path("<slug:slug>/grade-book", release.download, name="download"),
    path("<slug:slug>/uploads/", uploads.upload, name="upload"),
    path("<slug:slug>/uploads/<int:id>", uploads.match, name="match"),
]
